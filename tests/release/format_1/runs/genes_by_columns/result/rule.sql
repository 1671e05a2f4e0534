CASE
    WHEN ("log2_change" BETWEEN 0.65 AND 1e308)
    OR ("log2_change" BETWEEN -1e308 AND -0.76) THEN 1
    ELSE 0
END = 1
