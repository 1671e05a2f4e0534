from benchmarks.panels import studies


def scorers(data, **spec):
    return data.mine(null={"method": "shuffle", "samples": 40}, **spec).scorers


def test_weights_follow_what_the_others_bear_out_and_have_a_floor():
    found = scorers(studies([3, 2, 1, 0, 2, 2]))
    weights = found["weight"].to_numpy()
    assert weights[0] > weights[1] > weights[2] > weights[3]
    assert weights[3] / weights[0] > 0.249
    assert found["reason"].str.contains("beyond chance").tolist() == [True, True, True, False, True, True]


def test_a_control_has_to_earn_its_weight():
    found = scorers(studies([2, 2, 2]), scorers=[{"family": "column", "opposite": True}, {"family": "random"}])
    assert (found["weight"] > 0).tolist() == [True, False] * 3 + [False]


def test_a_stated_weight_multiplies_the_runs_own():
    blocks = [{"family": "column", "column": f"study_{i}"} for i in range(3)]
    plain, heavy = (scorers(studies([2, 2, 2]), scorers=[blocks[0] | w, *blocks[1:]]) for w in ({}, {"weight": 3}))
    assert 2.6 < (heavy["weight"][0] / heavy["weight"][1]) / (plain["weight"][0] / plain["weight"][1]) < 3.4
