"""Open the window, or run a command. Worker processes import this file again, so it stays light."""

if __name__ == "__main__":
    from explorer.cli import main

    main()
