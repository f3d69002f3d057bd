from softmax_lab.cli import main

raise SystemExit(main())
