"""Tools that give a report. In a flow, replay fails on a finding that the recording does not have."""
