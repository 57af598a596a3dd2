# A program of its own, since it replaces operator new.
nextfire_test(allocation nextfire::compiled)
