package bench

import (
	"math/rand/v2"
	"strconv"
)

// orderBook writes to a table of so many orders and to its refunds.
type orderBook struct {
	rows int
	// These are what the successful writes added to the counts and sums of the two tables.
	orders, visits, refunds, references int
}

// round inserts into and updates each table in turn.
func (o *orderBook) round(w *writer) {
	if w.write(`INSERT INTO "Order" (note, visits) VALUES ('new', 0)`) {
		o.orders++
	}
	if w.write(`UPDATE "Order" SET visits = visits + 1 WHERE id = %d`, 1+rand.IntN(o.rows)) {
		o.visits++
	}
	if order := 1 + rand.IntN(o.rows); w.write(`INSERT INTO "Refund" ("orderId") VALUES (%d)`, order) {
		o.refunds, o.references = o.refunds+1, o.references+order
	}
	// This changes the very column that is being copied. The first half of the refunds have room to move up.
	if w.write(`UPDATE "Refund" SET "orderId" = "orderId" + 1 WHERE id = %d`, 1+rand.IntN(o.rows/8)) {
		o.references++
	}
}

func (o *orderBook) totals() []string {
	refunds := o.rows / 4
	return []string{
		strconv.Itoa(o.rows + o.orders), strconv.Itoa(o.visits),
		strconv.Itoa(refunds + o.refunds), strconv.Itoa(2*refunds*(refunds+1) + o.references),
	}
}
