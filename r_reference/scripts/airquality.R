# A formula drops the days with a missing reading
pca <- prcomp(~ . - Month - Day, data = airquality, scale. = TRUE)
cat(nrow(pca$x), "days used,", length(pca$na.action), "dropped\n")
print(pca)
print(summary(pca))

# na.exclude keeps a row of NA for each of them
summer <- airquality$Month %in% 6:8
f <- ~ log(Ozone) + Wind + I((Temp - 32) / 1.8)
hot <- prcomp(f, airquality, subset = summer, na.action = na.exclude, scale. = TRUE)
print(hot$rotation)
print(hot$x[5:10, ])

# New days, with the columns in another order
new <- list(Temp = c(90, 60, 75), Wind = c(4, 15, 9), Solar.R = c(250, 80, NA))
days <- data.frame(new, Ozone = c(110, 8, 30), row.names = c("smog", "gale", "unknown"))
print(predict(pca, days))
print(loadings(princomp(~ Ozone + Solar.R + Wind + Temp, data = airquality, cor = TRUE)))
