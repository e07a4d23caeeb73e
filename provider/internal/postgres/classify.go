package postgres

import (
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/advice"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/hosts"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// Classify sorts a server's rejection by its SQLSTATE, unless it comes from a pooler or a proxy. The rejection stays in the
// error's chain. The message leaves out the DETAIL, which can hold the values of rows.
func Classify(rejection *session.Error) *failure.Error {
	if classified := hosts.Classify(rejection); classified != nil {
		return classified
	}
	classified := classifyState(rejection)
	classified.Message, classified.Cause = rejection.Error(), rejection
	return &classified
}

// catalogNameIndexes are pg_catalog's unique indexes on names. The server looks for a name before it inserts one, so only two
// concurrent sessions can violate them.
var catalogNameIndexes = strings.Fields(`pg_extension_name_index pg_namespace_nspname_index pg_type_typname_nsp_index
	pg_class_relname_nsp_index pg_proc_proname_args_nsp_index pg_collation_name_enc_nsp_index pg_authid_rolname_index
	pg_auth_members_role_member_index pg_default_acl_role_nsp_obj_index pg_description_o_c_o_index pg_db_role_setting_databaseid_rol_index`)

func classifyState(rejection *session.Error) failure.Error {
	state, message := rejection.State, strings.ToLower(rejection.Message)
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(message, phrase) })
	}
	switch {
	case state == "28000" && says("pg_hba.conf", "connection is insecure", "requires tls", "client certificate"):
		return failure.Error{
			Kind: failure.Permanent, Code: failure.CodeDenied,
			Hint: advice.Plain("Check that the server admits this user from this machine, " +
				"and whether it needs TLS or a client certificate."),
		}
	case strings.HasPrefix(state, "28"):
		return failure.Error{
			Kind: failure.Permanent, Code: failure.CodeCredentials,
			Hint: advice.Plain("Check the user name and the password."),
		}
	case state == "3D000":
		return failure.Error{Kind: failure.Permanent, Code: failure.CodeNoDatabase}
	case state == "42501":
		return failure.Error{
			Kind: failure.Permanent, Code: failure.CodeDenied,
			Hint: advice.Plain("Grant the privilege, or connect as the owner."),
		}
	case state == "57014":
		return failure.Error{
			Kind: failure.Permanent, Code: failure.CodeQueryTimeout,
			Hint: advice.Plain("Check statement_timeout for this user and database, and whether someone cancelled the statement."),
		}
	case state == "25P04":
		return failure.Error{
			Kind: failure.Permanent, Code: failure.CodeQueryTimeout,
			Hint: advice.Plain("Check transaction_timeout for this user and database."),
		}
	// PgBouncer gives 08P01 to all its errors. The server gives it to a statement with a stray $1.
	case state == "08P01" && (rejection.Routine != "" || says("quota")):
		return failure.Error{Kind: failure.Permanent}

	case state == "53300":
		return failure.Error{Kind: failure.Transient, Hint: advice.Plain("The server has no connection to spare.")}
	case state == "57P03":
		return failure.Error{Kind: failure.Transient, Code: failure.CodeUnreachable, Asleep: true}
	case state == "57P01", state == "57P02", strings.HasPrefix(state, "08"):
		return failure.Error{Kind: failure.Transient, Code: failure.CodeClosed, Asleep: true}
	case state == "57P05", state == "25P03":
		return failure.Error{Kind: failure.Transient, Code: failure.CodeClosed}
	case state == "25006":
		return failure.Error{
			Kind: failure.Transient,
			Hint: advice.Plain("That passes after a failover. If it lasts, the host is a reader: use the writer's."),
		}
	case state == "55P03":
		return *failure.Blocked("")
	case state == "53200" && says("shared memory"):
		return failure.Error{
			Kind: failure.Transient,
			Hint: advice.Plain("The server's table of locks is full. If that lasts, raise max_locks_per_transaction."),
		}
	// Two tenants made or changed one shared object at once. The other has committed, so the next try sees its work.
	case state == "23505" && says(catalogNameIndexes...), state == "XX000" && says("tuple concurrently"):
		return failure.Error{Kind: failure.Transient, Waiting: true}
	case state == "40001", state == "40P01":
		return failure.Error{Kind: failure.Transient}
	}
	return failure.Error{Kind: failure.Permanent}
}
