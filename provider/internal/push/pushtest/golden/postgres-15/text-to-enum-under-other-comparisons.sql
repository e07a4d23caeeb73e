ALTER TABLE "Door" DROP CONSTRAINT "Door_code_check";
ALTER TABLE "Door" DROP CONSTRAINT "Door_past_check1";
ALTER TABLE "Door" DROP CONSTRAINT "Door_past_check";
ALTER TABLE "Door" DROP CONSTRAINT "Door_state_check";
DROP VIEW public.doors;
CREATE TYPE "State" AS ENUM ('open', 'shut');
ALTER TABLE "Door"
    ALTER COLUMN "state" TYPE "State" USING "state"::text::"State",
    ALTER COLUMN "past" TYPE "State"[] USING "past"::text[]::"State"[],
    ALTER COLUMN "code" TYPE INTEGER USING "code"::INTEGER;
CREATE VIEW public.doors AS
 SELECT
        CASE d.state
            WHEN 'open' THEN 'in'::text
            WHEN 'shut' THEN 'out'::text
            ELSE NULL::text
        END AS way,
    COALESCE(d.state, 'shut') AS known,
    NULLIF(d.state, 'open') AS odd
   FROM ("Door" d
     JOIN "Lock" l USING (id))
  WHERE (l.state IN ('jammed', 'free'));
ALTER TABLE "Door" ADD CONSTRAINT "Door_state_check" CHECK (('shut' <> state));
ALTER TABLE "Door" ADD CONSTRAINT "Door_past_check" CHECK (('shut' = ANY (past)));
ALTER TABLE "Door" ADD CONSTRAINT "Door_past_check1" CHECK ((past <> '{}'));
ALTER TABLE "Door" ADD CONSTRAINT "Door_code_check" CHECK ((code NOT IN ('0', '1')));
