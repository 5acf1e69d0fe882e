"""Who picks the next step of a flow that is being recorded."""
