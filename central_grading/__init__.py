"""The grading centre: a Django project that devices sync to."""
