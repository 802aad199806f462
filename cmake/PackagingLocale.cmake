# Read by cpack. Without a UTF-8 locale it cannot archive a folder whose path is not ASCII.
set(ENV{LC_ALL} C.UTF-8)
