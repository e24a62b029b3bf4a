from truemark.cli import main

main()
