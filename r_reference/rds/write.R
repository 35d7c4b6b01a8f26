# Writes the files that tests/rds/test_rds_files.py reads, into a folder named for this R:
#   Rscript r_reference/rds/write.R
folder <- file.path("r_reference", "rds", getRversion())
dir.create(folder, showWarnings = FALSE)
setwd(folder)

frame <- head(USArrests, 5)
names(frame) <- c("\u00e9", "\u4e2d", "a b", iconv("\u00fc", "UTF-8", "latin1"))
fit <- prcomp(frame, scale. = TRUE)
for (version in 2:3) {
  name <- function(kind) sprintf("fit-%s-%d.rds", kind, version)
  for (kind in c("gzip", "bzip2", "xz", if (getRversion() >= "4.5") "zstd")) {
    saveRDS(fit, name(kind), version = version, compress = kind)
  }
  saveRDS(fit, name("plain"), version = version, compress = FALSE)
  saveRDS(fit, name("ascii"), version = version, compress = FALSE, ascii = TRUE)
}

saveRDS(matrix(c(NA, NaN, Inf, 1), 2, dimnames = list(c("\u00fc", NA), c("a", "b"))), "missing.rds")
save(fit, file = "workspace.RData")

data <- head(USArrests, 8)
data[2, 1] <- NA
saveRDS(prcomp(~ log(Murder) + Assault:Rape + I(UrbanPop^2/100), data), "formula-prcomp.rds")
saveRDS(princomp(~ log(Murder) + Assault:Rape + I(UrbanPop^2/100), data), "formula-princomp.rds")
