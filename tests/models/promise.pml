/* An assertion with a name. Spin prints the expression that was violated, so the name reaches the
 * report, and a test can tell which promise a planted bug broke. Declare each name with PROMISE. */
#define PROMISE(name) hidden byte name = 1
#define promise(name, condition) assert(name && (condition))
