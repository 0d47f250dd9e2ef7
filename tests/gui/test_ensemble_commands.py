def test_the_error_ensemble_keeps_clear_of_what_is_there(user, window):
    sim = window.sim
    link = sim.connect(sim.add_ensemble("pre", 10, at=(0, 0)), sim.add_ensemble("post", 10, at=(300, 0)))
    sim.add_stimulus("in the way", at=(300, 240))
    window.session.select(link)
    user.choose("add-error")
    user.until(lambda: "error" in sim)
    assert max(abs(sim["error"].x - 300), abs(sim["error"].y - 240)) > 150
    sim.undo()
    assert "error" not in sim
