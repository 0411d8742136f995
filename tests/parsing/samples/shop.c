#include <stdio.h>

#define TAX_RATE 20
#define MAX(a, b) \
    ((a) > (b) ? (a) : (b))

struct order;
int refund(struct order *order);
char *describe(void);
extern int elsewhere;

static const int limit = 10;
int low, *high;
void (*on_change)(int);

/* Holds lines. */
struct cart {
    int count;
    void (*free)(void *);
};

typedef struct {
    long cents;
} money;

typedef struct line {
    char sku[8];
} line_t;

typedef enum status { OPEN, PAID } status;
typedef int (*visitor)(void *);
enum { RETRIES = 3 };

static char **
checkout(struct cart *cart)
{
    int total = 0;
    return NULL;
}
