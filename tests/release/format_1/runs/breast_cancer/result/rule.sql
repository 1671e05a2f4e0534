CASE
    WHEN ("mean_concavity" BETWEEN 0.1464 AND 1e308 AND "worst_concavity" BETWEEN 0.4024 AND 1e308)
    OR ("worst_area" BETWEEN 1671 AND 1e308)
    OR ("mean_concave_points" BETWEEN 0.1061 AND 1e308)
    OR ("worst_fractal_dimension" BETWEEN 0.1179 AND 1e308)
    OR ("worst_symmetry" BETWEEN 0.47 AND 1e308) THEN 1
    ELSE 0
END = 1
