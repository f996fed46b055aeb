"""The pass: observe the server, plan, and apply the plan."""
