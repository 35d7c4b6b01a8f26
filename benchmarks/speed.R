# Times one call for speed.py. Usage: speed.R FOLDER TYPE N P SECONDS
# FOLDER holds the matrix `x`, and `setup.R`, `call.R` and `digest.R` from cases.py.
arguments <- commandArgs(trailingOnly = TRUE)
path <- function(name) file.path(arguments[1], name)
shape <- as.integer(arguments[3:4])
budget <- as.numeric(arguments[5])
x <- matrix(readBin(path("x"), arguments[2], prod(shape)), shape[1])
source(path("setup.R"))
run <- as.function(list(parse(path("call.R"))[[1]]))
now <- function() as.numeric(Sys.time())

invisible(gc(reset = TRUE))
before <- sum(gc()[, 2])
started <- now()
result <- run()
best <- now() - started
peak <- sum(gc()[, 6]) - before
top <- function(m) as.matrix(m)[seq_len(min(NROW(m), 40)), , drop = FALSE]
digest <- as.matrix(source(path("digest.R"))$value)
rm(result)

calls <- max(1, floor(0.02 / best))
while (now() - started < budget) {
  round_started <- now()
  for (i in seq_len(calls)) run()
  best <- min(best, (now() - round_started) / calls)
}
writeBin(as.complex(c(best, peak, ncol(digest), t(digest))), path("answer"))
