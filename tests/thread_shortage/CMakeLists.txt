# A program of its own, since it replaces pthread_create.
nextfire_test(thread_shortage nextfire::compiled ${CMAKE_DL_LIBS})
