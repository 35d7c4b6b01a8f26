# Runs one request from Python. The request and the value travel in R's serialization format.
local({
  # What each script of `r.source` has defined, by the name that Python gave it.
  scripts <- list()

  function(request) {
    request <- unserialize(request)
    scope <- new.env(parent = globalenv())
    saved <- options()
    on.exit(options(saved))
    options(width = 80, device = function(...) grDevices::pdf(NULL))

    run <- function(show) {
      for (name in request$after) {
        if (is.null(scripts[[name]])) stop("R has restarted since r.source ran the script")
        list2env(as.list(scripts[[name]], all.names = TRUE), scope)
      }
      list2env(request$inputs, scope)
      value <- NULL
      for (step in parse(text = request$code, keep.source = FALSE, encoding = "UTF-8")) {
        result <- withVisible(eval(step, scope))
        if (show && result$visible) print(result$value)
        value <- result$value
      }
      if (!is.null(request$keep)) scripts[[request$keep]] <<- scope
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
          if (!is.null(findRestart("muffleWarning"))) invokeRestart("muffleWarning")
        }
      ),
      error = function(condition) {
        error <<- conditionMessage(condition)
        NULL
      }
    )

    # A formula in the value refers to its scope, and would drag every variable along with it.
    contents <- lapply(scripts, as.list, all.names = TRUE)
    for (place in c(scope, scripts)) rm(list = ls(place, all.names = TRUE), envir = place)
    on.exit(Map(list2env, contents, scripts), add = TRUE)
    notes <- list(error, warnings, as.character(getRversion()), La_version())
    list(serialize(value, NULL, version = 2), serialize(notes, NULL, version = 2))
  }
})
