"""The timing lab: the race between the methods, what compiling costs, growth, and what sampling costs."""
