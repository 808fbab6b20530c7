from crawler_project.cli import main

main()
