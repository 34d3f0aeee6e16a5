#include "server/codec/json.h"

#include "server/codec/lift.h"

#include <cjson/cJSON.h>
#include <math.h>
#include <pthread.h>
#include <string.h>

/* A lifted value is a cJSON_Raw whose valuestring points to its struct lifted. */
struct json {
    cJSON node;
};

/* cJSON's allocator is global and takes no context. Drawing on an arena charges trees to the memory
 * budget, and leaves nothing to delete. Nodes and keys are many and small, so they share slabs. */
static _Thread_local struct slab {
    struct arena *arena;
    char *next;
    size_t room;
} slab;

static void *tree_allocate(size_t size)
{
    enum { SLAB = 8000, ALIGNMENT = _Alignof(cJSON) };
    if (size > SLAB / 8)
        return arena_alloc(slab.arena, size, 1);
    size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (size > slab.room) {
        slab.next = arena_alloc(slab.arena, SLAB, 1);
        slab.room = slab.next ? SLAB : 0;
    }
    if (!slab.next)
        return NULL;
    slab.room -= size;
    slab.next += size;
    return slab.next - size;
}

static void tree_release(void *block)
{
    (void)block;
}

static void install_allocator(void)
{
    cJSON_InitHooks(&(cJSON_Hooks){tree_allocate, tree_release});
}

static void build_trees_in(struct arena *arena)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install_allocator);
    slab = (struct slab){.arena = arena};
}

/* The values that are still to be put in place. */
struct unplaced {
    struct lifted *lifted;
    const double *scalar;
};

static void attach(cJSON *node, struct unplaced *next)
{
    for (; node; node = node->next) {
        if (node->type == cJSON_Number) {
            node->type = cJSON_Raw;
            node->valuestring = (char *)next->lifted;
            next->lifted = next->lifted->next;
        } else if (node->type == cJSON_NULL) {
            node->valuedouble = *next->scalar++;
            node->type = number_is_null(node->valuedouble) ? cJSON_NULL : cJSON_Number;
        } else {
            attach(node->child, next);
        }
    }
}

static enum error_code build_tree(const struct skeleton *skeleton, struct arena *scratch,
                                  const struct json **root)
{
    build_trees_in(scratch);
    cJSON *tree = cJSON_ParseWithLength(skeleton->text.data, skeleton->text.size);
    attach(tree, &(struct unplaced){skeleton->first, (const double *)skeleton->scalars.data});
    *root = (const struct json *)tree;
    return tree ? ERR_NONE : ERR_MEMORY; /* lift() has checked the grammar */
}

enum error_code json_parse(struct text source, struct arena *arena, struct arena *scratch,
                           const struct json **root, struct failure *failure)
{
    struct skeleton skeleton = {.text = buffer_create(scratch->budget),
                                .scalars = buffer_create(scratch->budget)};
    enum error_code code = lift(source, arena, scratch, &skeleton, failure);
    if (code == ERR_NONE)
        code = build_tree(&skeleton, scratch, root);
    buffer_free(&skeleton.text);
    buffer_free(&skeleton.scalars);
    return code;
}

/* tune=true says nothing beside tune.folds=3. */
static bool is_implied(const struct parameter *parameters, int count, struct parameter flag)
{
    const size_t length = strlen(flag.name);
    for (int k = 0; k < count && strcmp(flag.value, "true") == 0; k++)
        if (strncmp(parameters[k].name, flag.name, length) == 0 &&
            parameters[k].name[length] == '.')
            return true;
    return false;
}

/* Only the first dot counts, since a label in class_weight may have its own. */
static void add_parameter(cJSON *object, struct parameter parameter, struct arena *scratch)
{
    const char *dot = strchr(parameter.name, '.');
    if (dot) {
        const char *outer = text_keep((struct text){parameter.name, dot - parameter.name}, scratch);
        cJSON *nested = outer ? cJSON_GetObjectItemCaseSensitive(object, outer) : NULL;
        object = !outer || cJSON_IsObject(nested) ? nested : cJSON_AddObjectToObject(object, outer);
    }
    if (object)
        cJSON_AddStringToObject(object, dot ? dot + 1 : parameter.name, parameter.value);
}

enum error_code json_from_parameters(const struct parameter *parameters, int count,
                                     struct arena *scratch, const struct json **root)
{
    build_trees_in(scratch);
    cJSON *object = cJSON_CreateObject();
    for (int k = 0; object && k < count; k++)
        if (!is_implied(parameters, count, parameters[k]))
            add_parameter(object, parameters[k], scratch);
    *root = (const struct json *)object;
    return arena_status(scratch);
}

static const struct lifted *lifted_of(const struct json *json)
{
    return (const struct lifted *)json->node.valuestring;
}

enum json_kind json_kind(const struct json *json)
{
    switch (json->node.type) {
    case cJSON_Raw:
        return lifted_of(json)->string.data ? JSON_STRING : JSON_NUMBERS;
    case cJSON_Number:
        return JSON_NUMBER;
    case cJSON_True:
    case cJSON_False:
        return JSON_BOOL;
    case cJSON_String:
        return JSON_STRING;
    case cJSON_Array:
        return JSON_ARRAY;
    case cJSON_Object:
        return JSON_OBJECT;
    default:
        return JSON_NULL;
    }
}

const char *json_kind_name(const struct json *json)
{
    static const char *const NAMES[] = {
        [JSON_NULL] = "null",
        [JSON_BOOL] = "a boolean",
        [JSON_NUMBER] = "a number",
        [JSON_STRING] = "a string",
        [JSON_NUMBERS] = "an array of numbers",
        [JSON_ARRAY] = "an array",
        [JSON_OBJECT] = "an object",
    };
    return NAMES[json_kind(json)];
}

bool json_is_empty(const struct json *json)
{
    const struct json *first = json_first(json);
    switch (json_kind(json)) {
    case JSON_NULL:
        return true;
    case JSON_STRING:
        return json_text(json).size == 0;
    case JSON_ARRAY:
        return !first ||
               (!json_next(first) && json_kind(first) == JSON_ARRAY && !json_first(first));
    case JSON_OBJECT:
        return !first;
    default:
        return false;
    }
}

bool json_bool(const struct json *json)
{
    return json->node.type == cJSON_True;
}

double json_number(const struct json *json)
{
    return json->node.valuedouble;
}

struct text json_text(const struct json *json)
{
    if (json->node.type == cJSON_Raw)
        return lifted_of(json)->string;
    return (struct text){json->node.valuestring, strlen(json->node.valuestring)};
}

struct numbers json_numbers(const struct json *json)
{
    double *lone = (double *)&json->node.valuedouble;
    if (json->node.type == cJSON_Number)
        return (struct numbers){.rows = 1, .cols = 1, .values = lone, .finite = isfinite(*lone)};
    return lifted_of(json)->numbers;
}

const struct json *json_first(const struct json *json)
{
    return (const struct json *)json->node.child;
}

const struct json *json_next(const struct json *item)
{
    return (const struct json *)item->node.next;
}

int json_count(const struct json *json)
{
    return cJSON_GetArraySize(&json->node);
}

const char *json_key(const struct json *member)
{
    return member->node.string;
}

const struct json *json_member(const struct json *object, const char *key)
{
    return (const struct json *)cJSON_GetObjectItemCaseSensitive(&object->node, key);
}
