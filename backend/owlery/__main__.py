from owlery.cli.app import main

main()
