from slicehelpers.cli import main

main()
