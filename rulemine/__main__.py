from rulemine.cli import main

main()
