from linklake.cli.main import main

main()
