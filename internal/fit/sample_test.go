package fit

import (
	"testing"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/model"
)

func TestADrawBeyondACliffIsDropped(t *testing.T) {
	var members []*model.Member
	for _, evidence := range []float64{-100, -100, -104, -360, -109, -103} {
		members = append(members, &model.Member{Weight: 0.2, Posterior: engine.Record{Reported: engine.Report{LogEvidence: evidence}}})
	}
	members[0].Weight = 0
	kept := plausible(members, 10)
	if len(kept) != 5 || kept[0].Weight != 0 {
		t.Fatalf("%d members are kept, the first with weight %g", len(kept), kept[0].Weight)
	}
	for _, m := range kept[1:] {
		if evidence := m.Posterior.Report().LogEvidence; m.Weight != 0.25 || evidence < -200 {
			t.Errorf("a draw with evidence %g has weight %g", evidence, m.Weight)
		}
	}
}
