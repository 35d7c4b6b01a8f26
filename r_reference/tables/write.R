# Writes one table as each of R's usual writers does, for tests/testing/test_files.py. Run it from
# this folder, in a UTF-8 locale, with any R that has readr and data.table.
d <- data.frame(
  gene = c("HLA-A", "TP53", "007", "a, b; c", "größe"),
  zip = c("02139", "10001", "00501", "94110", "60601"),
  group = factor(c("lo", "hi", "lo", NA, "hi"), c("lo", "hi")),
  n = c(1500000000L, NA, 100000L, 0L, -3L),
  lfc = c(1 / 3, -2 / 7, NA, Inf, 1e5),
  p = c(1e-300, 1e-20, 0.5, pi / 1e7, 0),
  ok = c(TRUE, FALSE, NA, TRUE, TRUE),
  day = as.Date("2024-01-30") + c(0:3, NA),
  at = as.POSIXct("2024-01-30 10:00:00", tz = "UTC") + c(0, 1, NA, 3600, 86400)
)
write.csv(d, "same-write.csv")
write.csv(d, "same-write-bare.csv", row.names = FALSE, na = "")
write.csv2(d, "same-write2.csv")
write.table(transform(d, at = format(at)), "same-table.txt")
write.table(d, "same-table-tabs.txt", sep = "\t", quote = FALSE)
write.table(d, "same-table-commas.tsv", sep = "\t", dec = ",", col.names = NA)
readr::write_csv(d, "same-readr.csv")
readr::write_csv(d, "same-readr.csv.gz")
readr::write_csv2(d, "same-readr2.csv")
readr::write_tsv(d, "same-readr.tsv")
readr::write_excel_csv(d, "same-readr-excel.csv")
data.table::fwrite(d, "same-fwrite.csv")
data.table::fwrite(d, "same-fwrite2.csv", sep = ";", dec = ",", row.names = TRUE)
saveRDS(d, "same.rds")
saveRDS(tibble::as_tibble(d), "same-tibble.rds")
saveRDS(data.table::as.data.table(d), "same-data-table.rds")
save(d, file = "same.RData")

write.table(d, "split-times.txt", row.names = FALSE)
write.table(data.frame(said = 'a "b"', n = 1), "escaped.txt")
write.csv(d, "latin1.csv", fileEncoding = "latin1")
pca <- prcomp(USArrests, scale. = TRUE)
write.csv(pca$rotation, "rotation.csv")
write.csv(pca$sdev, "sdev.csv")
save(d, pca, file = "several.RData")
options(scipen = 999)
write.csv(d, "same-write-fixed.csv")
