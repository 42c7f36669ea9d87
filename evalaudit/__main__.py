from evalaudit.cli.main import main

main()
