import pandas as pd

from rsvd_compat import loadings, prcomp, predict, princomp, summary

airquality = pd.read_csv("airquality.csv")

# A formula drops the days with a missing reading
pca = prcomp("~ . - Month - Day", data=airquality, scale_=True)
print(len(pca.x), "days used,", len(pca.na_action), "dropped")
print(pca)
print(summary(pca))

# na.exclude keeps a row of NA for each of them
summer = airquality["Month"].isin([6, 7, 8])
f = "~ log(Ozone) + Wind + I((Temp - 32) / 1.8)"
hot = prcomp(f, airquality, subset=summer, na_action="na.exclude", scale_=True)
print(hot.rotation)
print(hot.x[4:10])

# New days, with the columns in another order
new = {"Temp": [90, 60, 75], "Wind": [4, 15, 9], "Solar.R": [250, 80, None]}
days = pd.DataFrame({**new, "Ozone": [110, 8, 30]}, index=["smog", "gale", "unknown"])
print(predict(pca, days))
print(loadings(princomp("~ Ozone + Solar.R + Wind + Temp", data=airquality, cor=True)))
