package fit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/ockham-gp/ockham/internal/base/fault"
	"github.com/ockham-gp/ockham/internal/base/memory"
	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/engine/glm"
	"github.com/ockham-gp/ockham/internal/engine/onevsrest"
	"github.com/ockham-gp/ockham/internal/engine/variational"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/encode"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/model"
	"github.com/ockham-gp/ockham/internal/model/catalog"
	"github.com/ockham-gp/ockham/internal/obs"
)

// planSites takes a likelihood that is not additive noise: of classes, or of counts.
func (j job) planSites(ctx context.Context) (plan, error) {
	if err := cmp.Or(j.checkTarget(), j.checkSites()); err != nil {
		return plan{}, err
	}
	r, err := j.siteRecipe()
	if err != nil {
		return plan{}, err
	}
	if j.tuning() == TuneAuto && j.Data.Classes != nil && j.isDefault() {
		return j.planClassifier(ctx, r)
	}
	p, err := j.tuneSites(ctx, r)
	if err != nil || !r.Encoding.Warps() {
		return p, err
	}
	r.Encoding = r.Encoding.Unwarped()
	plain, err := j.tuneSites(ctx, r)
	if err != nil || plain.optima[0].Score+leastGain > p.optima[0].Score {
		return plain, err
	}
	return p, nil
}

func (j job) tuneSites(ctx context.Context, r recipe) (plan, error) {
	d, err := j.draft(r)
	if err != nil {
		return plan{}, err
	}
	rows := j.tuningRows(d)
	p, err := j.maximize(ctx, d, rows)
	p.choices = j.inputChoices(r)
	return j.tunedOn(rows, p), err
}

func (j job) checkTarget() error {
	o := j.Data
	switch classes := len(o.Classes); {
	case o.Classes == nil:
	case j.Likelihood != "" && j.values() != obs.Labels:
		return fmt.Errorf("the %s likelihood needs numbers, and %s holds labels such as %q; choose another target, or leave the likelihood out", j.Likelihood, o.Target, o.Classes[0])
	case classes == 1:
		return fault.Cell(-1, o.Target, "%s has only one class, %q, so there is nothing to tell apart; add rows of another class, or choose another target", o.Target, o.Classes[0])
	case classes > 4 && 2*classes > len(o.Y) && slices.ContainsFunc(o.Classes, isFraction):
		return fault.Cell(-1, o.Target, "%s has %d different values in %d rows, as a measurement would; to predict it as a number, leave the engine out and do not ask for classes", o.Target, classes, len(o.Y))
	case classes > obs.MaxClasses || classes > 50 && 2*classes > len(o.Y):
		return fault.Cell(-1, o.Target, "%s has %d classes in %d rows, as a name or a measurement would; choose another target, or merge the rare classes", o.Target, classes, len(o.Y))
	}
	return nil
}

func isFraction(label string) bool {
	v, err := strconv.ParseFloat(label, 64)
	return err == nil && frame.Finite(v) && v != math.Trunc(v)
}

// checkSites refuses the settings that would otherwise be ignored.
func (j job) checkSites() error {
	switch {
	case j.noise().Given() || j.VaryingNoise || j.Data.NoiseSD != nil:
		return errors.New("classes and counts have no noise to set; leave it out, or add white to the kernel")
	case j.observation(nil).Transform != obs.None:
		return fmt.Errorf("the %s transform is for a measured target, not for classes or counts; leave it out", j.Transform)
	case j.Bounds != "":
		return errors.New("bounds are for a measured target, not for classes or counts; leave them out")
	case j.searches():
		return errors.New("the kernel search is for regression; for classes or counts write a kernel, or leave it out for the default")
	case j.Mean.Is(model.MeanMoving):
		return errors.New("a moving average is for a measured target; for classes or counts use the zero, average, constant or linear mean")
	case j.Engine.Is(catalog.Generative) && (!j.isDefault() || j.Mean != "" || j.Tune != TuneAuto && j.Tune != TuneNone):
		return errors.New("the generative engine models the inputs themselves, with no kernel, basis, mean or tuning; leave those out")
	case j.Tune == TuneLOO:
		return errors.New("tuning by leave-one-out is for regression; for classes or counts tune by the evidence")
	}
	return nil
}

// siteRecipe fills in the model's defaults.
func (j job) siteRecipe() (recipe, error) {
	r := recipe{Model: j.observation(j.labelLikelihood()), Kernel: j.Kernel, Mean: cmp.Or(j.Mean, model.MeanConstant)}
	if r.Engine = j.siteEngine(r.Likelihood); j.isAutomatic() {
		r.Encoding = encode.New(j.Data.Frame)
	}
	switch {
	case j.isLinear():
		prior, spec := j.Prior, j.Basis
		if prior.IsPoint() || prior.IsGeneral() {
			return r, fmt.Errorf("the prior %s is for a measured target; for classes or counts use normal(sd=…) or ard", prior.Format(-1))
		}
		if r.Kernel = prior.Leaf(spec); !prior.IsStandard() || !spec.HasConstant() {
			r.Mean = cmp.Or(j.Mean, model.MeanZero) // the model is exactly as written
		}
	case r.Engine.Is(catalog.Generative):
		r.Kernel, r.Mean = cov.Leaf("constant").Set("scale", param.FixedAt(1)), model.MeanZero
	case r.Kernel.Name != "":
	case j.Data.Classes == nil && (j.values() != obs.Counts || obs.Slots(r.Likelihood, 1) != nil || r.Engine.Is(catalog.Sparse)):
		r.Kernel = cov.Leaf("matern52") // inducing points cannot see a white term, and a dispersion needs none
	case j.Data.Classes == nil:
		// Real counts vary more than Poisson's, and white gives each its own rate.
		r.Kernel = cov.Sum(cov.Leaf("matern52"), cov.Leaf("white"))
	default:
		r.Kernel = cov.Leaf("rbf").Set("length", param.Value{Kind: param.Shared})
	}
	if j.Data.Classes == nil && r.Engine.Is(catalog.EP) {
		r.Kernel = withGapNoise(r.Kernel, frame.Frame{Columns: r.Encoding.Columns(j.Data.Columns)})
	}
	return r, nil
}

// withGapNoise gives each row with a flagged gap a rate of its own. What the gap hides would
// otherwise be put down to every row's dispersion.
func withGapNoise(kernel cov.Tree, f frame.Frame) cov.Tree {
	for d, c := range f.Columns {
		if c.Flag {
			gate := cov.Tree{Name: "after", On: references(f, []int{d})}
			kernel = cov.Sum(kernel, cov.Product(cov.Leaf("white"), gate.Set("at", param.FixedAt(0.5)).Set("width", param.FixedAt(0.01))))
		}
	}
	return kernel
}

// labelLikelihood is the default for classes.
func (j job) labelLikelihood() obs.Likelihood {
	switch name := j.Engine.Name(); {
	case name == catalog.Generative:
		return obs.Multinomial{}
	case name != catalog.Laplace && (name != "" || !j.isLinear()):
		return obs.Probit{} // its averages have a closed form
	case len(j.Data.Classes) > 2:
		return obs.Multinomial{}
	}
	return obs.Logistic{}
}

// functions is how many latent functions the model has.
func (j job) functions() int {
	if len(j.Data.Classes) > 2 {
		return len(j.Data.Classes)
	}
	return 1
}

func (j job) affordsDenseSites() bool {
	n, functions := float64(len(j.Data.Y)), float64(j.functions())
	return functions*n*n*n <= denseSiteWork && 8*(functions+4)*n*n < float64(memory.Limit())/2
}

// siteEngine resolves auto, and puts a two-class engine under one-vs-rest if there
// are more classes.
func (j job) siteEngine(l obs.Likelihood) catalog.Engine {
	dense := j.affordsDenseSites()
	chosen, large := j.Engine, catalog.Sparse.With("inducing", catalog.SiteInducing)
	switch {
	case chosen.Name() != "":
	case j.isLinear() || obs.ByClass(l):
		chosen = catalog.Laplace
	case j.Data.Classes == nil && dense:
		chosen = catalog.EP // in a run of zeros the mode is far above most of the posterior
	case j.Data.Classes == nil:
		chosen = large
	case dense:
		chosen = catalog.Calibrated
	default:
		chosen = catalog.Calibrated.With("over", large)
	}
	if j.functions() > 1 && obs.IsSite(l) && chosen.Is(catalog.Laplace, catalog.EP, catalog.Sparse) {
		return catalog.OneVsRest.With("over", chosen)
	}
	return chosen
}

// innermost returns the engine that does the work under any one-vs-rest.
func innermost(e engine.Engine) engine.Engine {
	if outer, ok := e.(onevsrest.Engine); ok {
		return outer.Binary
	}
	return e
}

// tuningRows are as many of a draft's as automatic tuning can afford.
func (j job) tuningRows(d *draft) engine.Rows {
	count := max(leastTuningRows, int(math.Cbrt(denseTuningWork/float64(j.functions()))))
	switch innermost(d.Engine).(type) {
	case glm.Engine:
		return d.Rows
	case variational.Engine:
		count = max(5*leastTuningRows, sparseTuningRows/j.functions())
	}
	if j.tuning() != TuneAuto {
		return d.Rows
	}
	return d.Rows.Sample(count, j.Seed)
}

// tunedOn notes that a plan saw only some of the rows, if so.
func (j job) tunedOn(rows engine.Rows, p plan) plan {
	if len(rows.Y) < len(j.Data.Y) && p.optima != nil {
		p.optima = p.optima[:1] // the others' evidence is that of fewer rows
		p.notes = append(p.notes, j.sampleNote(len(rows.Y)))
	}
	return p
}

func (j job) sampleNote(rows int) string {
	return fmt.Sprintf("the kernel was tuned on %d of the %d rows, and the model uses them all", rows, len(j.Data.Y))
}
