# Answers the cases that signs.py wrote to a folder. Usage: signs.R FOLDER TAG
# For each case it writes the singular values or eigenvalues, and then the short side's vectors.
arguments <- commandArgs(trailingOnly = TRUE)
cases <- read.csv(file.path(arguments[1], "cases.csv"))

short_side <- function(x, call) {
  wide <- nrow(x) < ncol(x)
  switch(call,
    cov = eigen(cov(x)),
    cor = eigen(cor(x)),
    svd = with(svd(x), list(d, if (wide) u else v)),
    with(prcomp(x, retx = wide, scale. = call == "scaled"), list(sdev, if (wide) x else rotation))
  )
}

for (i in seq_len(nrow(cases))) {
  case <- cases[i, ]
  path <- file.path(arguments[1], case$id)
  x <- matrix(readBin(path, case$type, case$n * case$p), case$n)
  answer <- unlist(short_side(x, case$call), use.names = FALSE)
  writeBin(as.complex(answer), paste0(path, ".", arguments[2]))
}
