from earspan.cli.main import main

main()
