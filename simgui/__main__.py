from simgui.cli import main

main()
