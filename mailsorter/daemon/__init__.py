"""Running unattended: the scheduler, IDLE, signals, systemd and metrics."""
