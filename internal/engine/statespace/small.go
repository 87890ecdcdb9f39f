package statespace

// vector is up to three states, padded with zeros. It is a struct so that the
// compiler keeps it in registers.
type vector struct{ x, y, z float64 }

type matrix [3]vector

func (v vector) at(i int) float64 {
	switch i {
	case 0:
		return v.x
	case 1:
		return v.y
	}
	return v.z
}

func (v vector) dot(w vector) float64 { return v.x*w.x + v.y*w.y + v.z*w.z }

// plus returns v + c·w.
func (v vector) plus(c float64, w vector) vector {
	return vector{v.x + c*w.x, v.y + c*w.y, v.z + c*w.z}
}

func (m *matrix) times(v vector) vector { return vector{m[0].dot(v), m[1].dot(v), m[2].dot(v)} }

// columns returns the rows of the transpose.
func (m *matrix) columns() (x, y, z vector) {
	return vector{m[0].x, m[1].x, m[2].x}, vector{m[0].y, m[1].y, m[2].y}, vector{m[0].z, m[1].z, m[2].z}
}

func readColumn(z stateMatrix, j int) vector {
	var v [3]float64
	for i := range len(z.data) / z.width {
		v[i] = z.row(i)[j]
	}
	return vector{v[0], v[1], v[2]}
}

func writeColumn(z stateMatrix, j int, v vector) {
	for i := range len(z.data) / z.width {
		z.row(i)[j] = v.at(i)
	}
}

func readSquare(z stateMatrix) (m matrix) {
	for j := range len(z.data) / z.width {
		m[j] = readColumn(z, j)
	}
	return m
}

func writeSquare(z stateMatrix, m *matrix) {
	for j := range len(z.data) / z.width {
		writeColumn(z, j, m[j])
	}
}

// small is general written out for the commonest model, in which one Matérn
// process is all that moves. It is several times faster.
type small struct {
	*block
	matern      matern
	steps       []step
	gains       []vector
	covariances []matrix   // predicted
	means       [][]vector // predicted, by column
}

func (m *model) isSmall() bool {
	const mostWeights = 24 // past which general's vector code wins
	if m.weights > mostWeights || len(m.observed) != 1 || len(m.moving[0].processes) != 1 {
		return false
	}
	_, small := m.moving[0].processes[0].(matern)
	return small
}

func newSmall(b *block) *small {
	n := len(b.gaps)
	s := &small{block: b, matern: b.moving[0].processes[0].(matern), steps: make([]step, n), gains: make([]vector, n), covariances: make([]matrix, n)}
	for range b.columns() {
		s.means = append(s.means, make([]vector, n))
	}
	return s
}

func (s *small) forward(state stateMatrix, keep bool) {
	s.matern.steps(s.steps, s.precision, s.gaps)
	steps, features, gains := s.steps, s.table.values.Row(0), s.gains
	if s.states == 3 {
		s.filterThree(state, keep)
	} else {
		s.filterTwo(state, keep)
	}
	for j, means := range s.means {
		m, innovations := readColumn(state, s.states+j), s.news.Row(j)
		for t, h := range features {
			m = steps[t].a.times(m)
			v := innovations[t] - h*m.x
			means[t], innovations[t] = m, v
			m = m.plus(v, gains[t])
		}
		writeColumn(state, s.states+j, m)
	}
}

// filterTwo runs the covariance forwards for one or two states. What a row
// leaves of the function's variance is a ratio, which a subtraction would round.
func (s *small) filterTwo(state stateMatrix, keep bool) {
	steps, p := s.steps, readSquare(state)
	xx, xy, yy := p[0].x, p[0].y, p[1].y
	for t, h := range s.table.values.Row(0) {
		a, q := &steps[t].a, &steps[t].q
		ux, uy := a[0].x*xx+a[0].y*xy, a[0].x*xy+a[0].y*yy
		vx, vy := a[1].x*xx+a[1].y*xy, a[1].x*xy+a[1].y*yy
		xx, xy, yy = q[0].x+ux*a[0].x+uy*a[0].y, q[0].y+ux*a[1].x+uy*a[1].y, q[1].y+vx*a[1].x+vy*a[1].y
		if keep {
			s.covariances[t][0], s.covariances[t][1] = vector{x: xx, y: xy}, vector{x: xy, y: yy}
		}
		variance := s.variance[t]
		precision := 1 / (h*h*xx + variance)
		s.precision[t], s.gains[t] = precision, vector{x: h * xx * precision, y: h * xy * precision}
		xx, xy, yy = xx*variance*precision, xy*variance*precision, yy-h*h*xy*xy*precision
	}
	writeSquare(state, &matrix{{x: xx, y: xy}, {x: xy, y: yy}})
}

// filterThree is filterTwo for three states.
func (s *small) filterThree(state stateMatrix, keep bool) {
	steps, p := s.steps, readSquare(state)
	x, y, z := p[0], p[1], p[2]
	for t, h := range s.table.values.Row(0) {
		a, q := &steps[t].a, &steps[t].q
		u := vector{x.dot(a[0]), y.dot(a[0]), z.dot(a[0])}
		v := vector{x.dot(a[1]), y.dot(a[1]), z.dot(a[1])}
		w := vector{x.dot(a[2]), y.dot(a[2]), z.dot(a[2])}
		xx, xy, xz := q[0].x+u.dot(a[0]), q[0].y+u.dot(a[1]), q[0].z+u.dot(a[2])
		yy, yz, zz := q[1].y+v.dot(a[1]), q[1].z+v.dot(a[2]), q[2].z+w.dot(a[2])
		if keep {
			kept := &s.covariances[t]
			kept[0], kept[1], kept[2] = vector{xx, xy, xz}, vector{xy, yy, yz}, vector{xz, yz, zz}
		}
		precision := 1 / (h*h*xx + s.variance[t])
		s.precision[t], s.gains[t] = precision, vector{h * xx * precision, h * xy * precision, h * xz * precision}
		left, taken := s.variance[t]*precision, h*h*precision
		x = vector{left * xx, left * xy, left * xz}
		y = vector{x.y, yy - xy*xy*taken, yz - xy*xz*taken}
		z = vector{x.z, y.z, zz - xz*xz*taken}
	}
	writeSquare(state, &matrix{x, y, z})
}

func (s *small) backward(adjoint stateMatrix, grad []float64) {
	bySpan := s.backCovariance(adjoint)
	for j := range s.means {
		bySpan += s.backMean(adjoint, j)
	}
	if grad != nil {
		grad[s.matern.slot] -= bySpan
	}
}

// backCovariance runs B backwards, and returns its share of the derivative in
// the log of the spans.
func (s *small) backCovariance(adjoint stateMatrix) (bySpan float64) {
	features, byFeature := s.table.values.Row(0), s.adjoint.Row(0)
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
		bySpan += s.matern.span(s.gaps[t]) * (sum - f[0].x*b[0].x - f[1].y*b[1].y - f[2].z*b[2].z)
		x, y, z := s.steps[t].a.columns()
		u, v, w := b.times(x), b.times(y), b.times(z)
		xy, xz, yz := u.dot(y), u.dot(z), v.dot(z)
		b[0], b[1], b[2] = vector{u.dot(x), xy, xz}, vector{xy, v.dot(y), yz}, vector{xz, yz, w.dot(z)}
	}
	writeSquare(adjoint, &b)
	return bySpan
}

// backMean does the same for column j of R.
func (s *small) backMean(adjoint stateMatrix, j int) (bySpan float64) {
	features, byFeature, byValue := s.table.values.Row(0), s.adjoint.Row(0), s.adjoint.Row(1+j)
	f, r, innovations := &drifts[s.states], readColumn(adjoint, s.states+j), s.news.Row(j)
	for t := len(features) - 1; t >= 0; t-- {
		solved := innovations[t]*s.precision[t] - r.dot(s.gains[t])
		r.x += features[t] * solved
		smoothed := s.means[j][t].plus(1, s.covariances[t].times(r))
		s.byVariance[t] += solved * solved / 2
		byFeature[t] += smoothed.x * solved
		byValue[t] = -solved
		bySpan += s.matern.span(s.gaps[t]) * (r.dot(f.times(smoothed)) - f[0].x*r.x*r.x - f[1].y*r.y*r.y - f[2].z*r.z*r.z)
		x, y, z := s.steps[t].a.columns()
		r = vector{x.dot(r), y.dot(r), z.dot(r)}
	}
	writeColumn(adjoint, s.states+j, r)
	return bySpan
}
