"""The pass: observe the server, track what has changed, judge, move and learn."""
