package fit

// The values here were chosen by trial. Those that choose a regression's engine are
// in package route.

// Climbing.
const (
	restarts, periodRestarts = 3, 4 // the second at most, one for each guess at a period
	tolerance                = 1e-3 // nats: less changes no prediction
	// QR resolves a far smaller noise than a covariance matrix can, and a good
	// instrument has one.
	finerNoise = 1e-5
	fewWeights = 200 // with which the better accuracy of QR comes free
)

// The work allowed for classes and counts, summed over the latent functions, on two
// cores.
const (
	denseSiteWork    = 2e11   // rows³: half a minute of expectation propagation
	denseTuningWork  = 1.5e9  // rows³: a third of a second for an evaluation
	sparseTuningRows = 16_000 // a second for an evaluation
	leastTuningRows  = 400
)

// The default classifier.
const (
	// The standard deviation of each log length: about the shared one, and about
	// none in particular.
	closeLengths, freeLengths = 0.5, 1.5
	rowsPerFreeLength         = 10
	// With more rows the unit of a shared length is chosen on leastTuningRows of them.
	mostUnitRows = 640
	// The share of its scale that the surface starts with when the parts join it.
	surfaceShare = 0.8
	// A label says little, so its evidence needs few digits: nats for each row, and in all. A
	// pilot's needs fewer.
	labelTolerance, leastLabelTolerance, pilotTolerance = 3e-4, 0.02, 0.5
	// An optimum that explains less of the classes' entropy may have missed them.
	littleGain = 0.1
)

// Stacking.
const (
	stackedOptima      = 3
	leastStackedRows   = 30
	leastStackedWeight = 0.1
	decisiveEvidence   = 10 // nats: past this the evidence is believed, true kernel or not
)

// Sampling and validation.
const (
	// The draws kept bound a mixture's memory, and the rows that loading passes over.
	fewestDraws, mostDraws, drawBytes, drawRows = 20, 1000, 200e6, 2e6
	// Larger folds keep the cores busy by themselves, and would multiply the memory.
	smallFold  = 1500
	mostRefits = 1000
)

// The automatic model of a table.
const (
	// Choices are made on the first so many rows, and their values tuned on the second.
	// Past the third the engine is chosen too.
	choosingRows, refiningRows, denseTableRows = 500, 1200, 4000
	// Each hyperparameter is in doubt by half a nat, so a climb needs no more than this.
	tolerancePerSlot, choosingEvaluations = 0.01, 25
	// A thorough climb crosses the plateaus on which that one would stop.
	thoroughEvaluations, finerPerSlot = 100, 0.003
	// On fewer rows the evidence often has several hills, and thorough climbs from several starts are cheap.
	leastHastyRows = 150
	// Errors of over the first share of the target's spread may hide detail. Over the second it is sought even
	// where they show none, if the numbers are no more than the third.
	leastDetail, mostlyNoise, mostResolved = 0.25, 0.7, 10
	// It is sought in so many inputs at most, from a length of so many of their spreads.
	mostDetailed, shortLength = 3, 0.6
	// With more, the optimiser's own arithmetic outweighs what a curvature saves.
	mostCoupledSlots = 600
	// What leave-one-out must gain, in nats, for a less plain model.
	leastGain         = 2
	gainPerPart       = 0.4 // for the values that it tunes on the same rows
	mostSweeps        = 6   // of the stand-ins and the noise
	leastChoosingRows = 8
	mostCurves        = 12
	// With more levels, a sample of many rows sees too few of them twice.
	mostKernelLevels = 100
	// So few rows cannot settle the hyperparameters, and predictions average over pairs of
	// draws from a normal about the optimum.
	mostAveragedRows, averagedPairs = 625, 4
	// Rows that reach both of these settle them, and an average would predict no better.
	leastSettlingRows, settlingRowsPerSlot = 250, 12
	// With fewer still their posterior is far from normal, and quick to sample.
	mostSampledRows, briefDraws, sampledDraws = 50, 80, 32
	// However many the rows, parts that gain so many times decisiveEvidence are worth their cost.
	mostPartsHandicap = 10
	// A kind of noise under which the errors grow by more takes a part of the function for noise.
	mostErrorGrowth = 1.1
	// Bands that need more widening show that one revision has not settled the noise's shape: where
	// it is least, the errors that it was fitted to were mostly the function's.
	settledWidening = 0.25
	// Noise that varies stays above this share of its typical size.
	noiseFloor = 0.02
	// In robust standard deviations, the error from which a row is suspected.
	suspectError = 6
)

// Wide tables.
const (
	// Past the first so many inputs they are screened. Past the second, if the rows are fewer
	// still, they never have a length each.
	mostPlainInputs, mostOwnLengths   = 64, 500
	mostScreeningRows, screeningCells = 8192, 4_000_000
)

// Several targets.
const (
	mostTargets       = 16
	stackedTuningRows = 1000
	// What a target's evidence must gain, in nats, to learn from the others: the first, and the second
	// for each of them. A few rows often resemble another function by chance, and their bands would then be too narrow.
	sharingGain, gainPerTarget = 4.5, 2
	// The standard deviation of the log of a scale, about its value in the target's own model. It is
	// wide, because a part that another target explains must be free to vanish.
	sharedScaleSigma = 2.5
)
