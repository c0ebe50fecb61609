from dd_agents.cli import main

main()
