"""What `pageai drive` and `pageai mcp` share.

Each short command (`client`) talks over a private socket to one background process (`supervisor`),
which holds the `conversation` and runs pytest (`runner`). Pytest's planner uses the same socket.
"""
