"""Has one member use each limit to the full, and measures what that costs a second member."""
