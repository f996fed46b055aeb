from mailsorter.cli import main

main()
