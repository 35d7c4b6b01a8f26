# Runs one request from Python. The request and the value travel in R's serialization format.
function(request) {
  request <- unserialize(request)
  scope <- list2env(request$inputs, parent = globalenv())
  saved <- options()
  on.exit(options(saved))
  options(width = 80, device = function(...) grDevices::pdf(NULL))

  run <- function(show) {
    value <- NULL
    for (step in parse(text = request$code, keep.source = FALSE, encoding = "UTF-8")) {
      result <- withVisible(eval(step, scope))
      if (show && result$visible) print(result$value)
      value <- result$value
    }
    value
  }

  error <- character()
  warnings <- character()
  value <- tryCatch(
    withCallingHandlers(
      if (request$printed) paste(utils::capture.output(invisible(run(TRUE))), collapse = "\n")
      else run(FALSE),
      warning = function(condition) {
        warnings <<- c(warnings, conditionMessage(condition))
        tryInvokeRestart("muffleWarning")
      }
    ),
    error = function(condition) {
      error <<- conditionMessage(condition)
      NULL
    }
  )

  # A formula in the value refers to the scope, and would drag every input along with it.
  rm(list = ls(scope, all.names = TRUE), envir = scope)
  notes <- list(error, warnings, as.character(getRversion()), La_version())
  list(serialize(value, NULL, version = 2), serialize(notes, NULL, version = 2))
}
