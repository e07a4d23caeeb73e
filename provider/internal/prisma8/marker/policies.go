package marker

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
)

// The ways in which a database may be changed.
const (
	// Migrate runs recorded migrations.
	Migrate = "migrate"
	// Reconcile applies the difference from a contract, as a push does.
	Reconcile = "reconcile"
)

// Policies say how a database may be changed. A marker records them, and a ref may declare some of them.
type Policies struct {
	Change         []string `json:"change"`
	DataProtection struct {
		DataLoss       string `json:"dataLoss"`
		AccessWidening string `json:"accessWidening"`
	} `json:"dataProtection"`
}

// Allows reports whether the database may be changed by Migrate, or by Reconcile.
func (p Policies) Allows(strategy string) bool { return slices.Contains(p.Change, strategy) }

// ForbidsDataLoss reports whether a destructive change is refused whoever approves it.
func (p Policies) ForbidsDataLoss() bool { return p.DataProtection.DataLoss == "data-loss-forbidden" }

// ForbidsAccessWidening reports whether turning off row-level security, or dropping one of its policies, is refused likewise.
func (p Policies) ForbidsAccessWidening() bool {
	return p.DataProtection.AccessWidening == "access-widening-forbidden"
}

// Differences describes each setting that is declared here and has another value in force.
func (p Policies) Differences(inForce Policies) (differences []string) {
	for _, setting := range [][3]string{
		{"change", strings.Join(p.Change, " and "), strings.Join(inForce.Change, " and ")},
		{"dataLoss", p.DataProtection.DataLoss, inForce.DataProtection.DataLoss},
		{"accessWidening", p.DataProtection.AccessWidening, inForce.DataProtection.AccessWidening},
	} {
		if name, declared, actual := setting[0], setting[1], setting[2]; declared != "" && declared != actual {
			differences = append(differences, fmt.Sprintf("%s is %s, and the database has %s", name, declared, actual))
		}
	}
	return differences
}

// ParsePolicies leaves empty what the JSON does not set. An unknown key or value is an error, since it may forbid something.
func ParsePolicies(text json.RawMessage) (p Policies, err error) {
	if len(text) == 0 {
		return p, nil
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&p); err != nil {
		return p, err
	}
	if p.Change != nil && len(p.Change) == 0 {
		return p, errors.New("change is an empty list")
	}
	slices.Sort(p.Change)
	p.Change = slices.Compact(p.Change)
	for _, strategy := range p.Change {
		if strategy != Migrate && strategy != Reconcile {
			return p, fmt.Errorf("unknown way of change %q", strategy)
		}
	}
	return p, cmp.Or(checkLevel("data-loss", p.DataProtection.DataLoss), checkLevel("access-widening", p.DataProtection.AccessWidening))
}

func checkLevel(risk, level string) error {
	if !slices.Contains([]string{"", risk + "-forbidden", risk + "-with-consent", risk + "-permitted"}, level) {
		return fmt.Errorf("unknown level %q", level)
	}
	return nil
}

func defaultPolicies() (p Policies) {
	p.Change = []string{Migrate, Reconcile}
	p.DataProtection.DataLoss, p.DataProtection.AccessWidening = "data-loss-with-consent", "access-widening-with-consent"
	return p
}

func (p Policies) over(defaults Policies) Policies {
	if p.Change == nil {
		p.Change = defaults.Change
	}
	p.DataProtection.DataLoss = cmp.Or(p.DataProtection.DataLoss, defaults.DataProtection.DataLoss)
	p.DataProtection.AccessWidening = cmp.Or(p.DataProtection.AccessWidening, defaults.DataProtection.AccessWidening)
	return p
}

func unreadablePolicies(err error) error {
	return failure.New(failure.Permanent, "CONTRACT.MARKER_ROW_CORRUPT",
		"the policies in prisma_contract.marker cannot be read, so nothing was changed: %v", err)
}
