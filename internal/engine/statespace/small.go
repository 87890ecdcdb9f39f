package statespace

import "github.com/ockham-gp/ockham/internal/linalg"

// vector is up to three states, padded with zeros. It is a struct so that the
// compiler keeps it in registers.
type vector struct{ x, y, z float64 }

type matrix [3]vector

func (v vector) array() [3]float64    { return [3]float64{v.x, v.y, v.z} }
func (v vector) dot(w vector) float64 { return v.x*w.x + v.y*w.y + v.z*w.z }

// plus returns v + c·w.
func (v vector) plus(c float64, w vector) vector {
	return vector{v.x + c*w.x, v.y + c*w.y, v.z + c*w.z}
}

func (m *matrix) times(v vector) vector { return vector{m[0].dot(v), m[1].dot(v), m[2].dot(v)} }

// sandwich replaces the symmetric m with A·m·Aᵀ, given A's rows.
func (m *matrix) sandwich(a0, a1, a2 vector) {
	u, v, w := m.times(a0), m.times(a1), m.times(a2)
	xy, xz, yz := u.dot(a1), u.dot(a2), v.dot(a2)
	m[0], m[1], m[2] = vector{u.dot(a0), xy, xz}, vector{xy, v.dot(a1), yz}, vector{xz, yz, w.dot(a2)}
}

// columns returns the rows of the transpose.
func (m *matrix) columns() (x, y, z vector) {
	return vector{m[0].x, m[1].x, m[2].x}, vector{m[0].y, m[1].y, m[2].y}, vector{m[0].z, m[1].z, m[2].z}
}

func readColumn(z linalg.Matrix, j int) vector {
	var v [3]float64
	for i := range z.Rows {
		v[i] = z.At(i, j)
	}
	return vector{v[0], v[1], v[2]}
}

func writeColumn(z linalg.Matrix, j int, v vector) {
	for i := range z.Rows {
		z.Set(i, j, v.array()[i])
	}
}

func readSquare(z linalg.Matrix) (m matrix) {
	for j := range z.Rows {
		m[j] = readColumn(z, j)
	}
	return m
}

func writeSquare(z linalg.Matrix, m *matrix) {
	for j := range z.Rows {
		writeColumn(z, j, m[j])
	}
}

// small is general written out for the commonest model, in which one Matérn
// process is all that moves. It is several times faster.
type small struct {
	*block
	gains       []vector
	covariances []matrix   // predicted
	means       [][]vector // predicted, by column
}

func (m *model) isSmall() bool {
	return len(m.observed) == 1 && len(m.moving[0].materns) == 1
}

func newSmall(b *block) *small {
	s := &small{block: b, gains: make([]vector, cap(b.gaps)), covariances: make([]matrix, cap(b.gaps))}
	for range b.columns() {
		s.means = append(s.means, make([]vector, cap(b.gaps)))
	}
	return s
}

func (s *small) forward(state linalg.Matrix, keep bool) {
	steps, features, gains := s.motion.terms[0].steps[0], s.table.values.Row(0), s.gains
	p := readSquare(state)
	for t, h := range features {
		a, q := &steps[t].a, &steps[t].q
		p.sandwich(a[0], a[1], a[2])
		x, y, z := p[0].plus(1, q[0]), p[1].plus(1, q[1]), p[2].plus(1, q[2])
		if keep {
			s.covariances[t] = matrix{x, y, z}
		}
		precision := 1 / (h*h*x.x + s.variance[t])
		s.precision[t], gains[t] = precision, vector{h * precision * x.x, h * precision * x.y, h * precision * x.z}
		// The first row shrinks by a ratio, which a subtraction would round.
		left, taken := s.variance[t]*precision, h*h*precision
		xy, xz, yz := left*x.y, left*x.z, y.z-taken*(x.y*x.z)
		p[0], p[1], p[2] = vector{left * x.x, xy, xz}, vector{xy, y.y - taken*(x.y*x.y), yz}, vector{xz, yz, z.z - taken*(x.z*x.z)}
	}
	writeSquare(state, &p)
	for j, means := range s.means {
		m, values, innovations := readColumn(state, s.states+j), s.table.values.Row(1+j), s.innovations.Row(j)
		for t, h := range features {
			m = steps[t].a.times(m)
			v := values[t] - h*m.x
			means[t], innovations[t] = m, v
			m = m.plus(v, gains[t])
		}
		writeColumn(state, s.states+j, m)
	}
}

func (s *small) backward(adjoint linalg.Matrix, grad []float64) {
	bySpan := s.backCovariance(adjoint)
	for j := range s.means {
		bySpan += s.backMean(adjoint, j)
	}
	grad[s.moving[0].materns[0].slot] -= bySpan
}

// backCovariance runs B backwards, and returns its share of the derivative in
// the log of the spans.
func (s *small) backCovariance(adjoint linalg.Matrix) (bySpan float64) {
	moves, features, byFeature := s.motion.terms[0], s.table.values.Row(0), s.adjoint.Row(0)
	f, b := &drifts[s.states], readSquare(adjoint)
	for t := len(features) - 1; t >= 0; t-- {
		h, gain, precision, p := features[t], s.gains[t], s.precision[t], &s.covariances[t]
		bg := b.times(gain)
		diagonal := precision - gain.dot(bg)
		s.byVariance[t], byFeature[t] = -diagonal/2, -p[0].dot(bg)-h*p[0].x*diagonal
		column := vector{s.variance[t] * precision, -h * gain.y, -h * gain.z} // the first of L
		first := b.times(column)
		b[0], b[1].x, b[2].x = vector{first.dot(column) - h*h*precision, first.y, first.z}, first.y, first.z
		var sum float64
		for i := range s.states {
			sum += f[i].dot(p.times(b[i]))
		}
		bySpan += moves.spans[0][t] * (sum - f[0].x*b[0].x - f[1].y*b[1].y - f[2].z*b[2].z)
		b.sandwich(moves.steps[0][t].a.columns())
	}
	writeSquare(adjoint, &b)
	return bySpan
}

// backMean does the same for column j of R.
func (s *small) backMean(adjoint linalg.Matrix, j int) (bySpan float64) {
	moves, features, byFeature, byValue := s.motion.terms[0], s.table.values.Row(0), s.adjoint.Row(0), s.adjoint.Row(1+j)
	f, r, innovations := &drifts[s.states], readColumn(adjoint, s.states+j), s.innovations.Row(j)
	for t := len(features) - 1; t >= 0; t-- {
		solved := innovations[t]*s.precision[t] - r.dot(s.gains[t])
		r.x += features[t] * solved
		smoothed := s.means[j][t].plus(1, s.covariances[t].times(r))
		s.byVariance[t] += solved * solved / 2
		byFeature[t] += smoothed.x * solved
		byValue[t] = -solved
		bySpan += moves.spans[0][t] * (r.dot(f.times(smoothed)) - f[0].x*r.x*r.x - f[1].y*r.y*r.y - f[2].z*r.z*r.z)
		x, y, z := moves.steps[0][t].a.columns()
		r = vector{x.dot(r), y.dot(r), z.dot(r)}
	}
	writeColumn(adjoint, s.states+j, r)
	return bySpan
}
