# Prints a line of JSON for each yearly, quarterly or monthly series that comes with R and
# the forecast package: its last stretch, and how ets and auto.arima forecast the end of it.
suppressMessages(library(forecast))

# The horizons of the M competitions, and the lengths that are usual there.
horizon <- c(`1` = 6, `4` = 8, `12` = 18)
shortest <- c(`1` = 14, `4` = 20, `12` = 48)
longest <- c(`1` = 40, `4` = 64, `12` = 126)

report <- function(series) {
  season <- frequency(series)
  key <- as.character(season)
  if (!key %in% names(horizon)) return()
  h <- horizon[[key]]
  y <- tail(as.numeric(series), longest[[key]] + h)
  rows <- length(y) - h
  if (rows < shortest[[key]] || anyNA(y) || length(unique(y)) < 9 || sd(diff(y)) < 1e-8 * sd(y)) return()
  past <- ts(head(y, rows), frequency = season)
  future <- tail(y, h)
  peers <- lapply(list(ets = ets, auto.arima = auto.arima), function(fit) {
    f <- forecast(fit(past), h = h, level = 95)
    list(mae = mean(abs(f$mean - future)), coverage = mean(f$lower <= future & future <= f$upper))
  })
  line <- list(y = y, rows = rows, season = season, peers = peers)
  writeLines(jsonlite::toJSON(line, auto_unbox = TRUE, digits = NA))
}

for (package in c("datasets", "forecast", "tseries", "lmtest")) {
  loaded <- new.env()
  items <- data(package = package)$results[, "Item"]
  data(list = unique(sub(".*\\((.*)\\)", "\\1", items)), package = package, envir = loaded)
  # Further columns of a table are mostly transforms of its first.
  for (series in Filter(is.ts, as.list(loaded, sorted = TRUE))) report(if (is.matrix(series)) series[, 1] else series)
}
