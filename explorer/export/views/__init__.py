"""What each view shows: a function from the lesson's `Results` to a `Figure`, which the window and every file draw."""
