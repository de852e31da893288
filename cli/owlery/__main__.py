from owlery.app import main

main()
