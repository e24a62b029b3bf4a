import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class LruCacheTest {
    LruCache<String, Integer> cache;

    @BeforeEach
    void fillACacheOfTwo() {
        cache = new LruCache<>(2);
        cache.put("a", 1);
        cache.put("b", 2);
    }

    void assertHolds(Integer a, Integer b, Integer c) {
        assertEquals(a, cache.get("a"), "get(\"a\")");
        assertEquals(b, cache.get("b"), "get(\"b\")");
        assertEquals(c, cache.get("c"), "get(\"c\")");
        assertEquals(2, cache.size(), "size()");
    }

    @Test
    void remembersWhatFits() {
        assertHolds(1, 2, null);
    }

    @Test
    void forgetsTheOldestEntry() {
        cache.put("c", 3);
        assertHolds(null, 2, 3);
    }

    @Test
    @Tag("points:2")
    void getCountsAsAUse() {
        cache.get("a");
        cache.put("c", 3);
        assertHolds(1, null, 3);
    }

    @Test
    void capacityMustBePositive() {
        assertThrows(IllegalArgumentException.class, () -> new LruCache<String, Integer>(0));
    }

    @Test
    @Tag("hidden")
    void replacingAValueForgetsNothing() {
        cache.put("b", 20);
        assertHolds(1, 20, null);
    }

    @Test
    @Tag("hidden")
    @Tag("points:2")
    void replacingAValueCountsAsAUse() {
        cache.put("a", 10);
        cache.put("c", 3);
        assertHolds(10, null, 3);
    }

    @Test
    @Tag("hidden")
    void aMissChangesNothing() {
        assertNull(cache.get("z"));
        cache.put("c", 3);
        assertHolds(null, 2, 3);
    }

    @Test
    @Tag("hidden")
    void otherTypesAndCapacities() {
        for (int capacity : new int[] {1, 50}) {
            LruCache<Integer, String> names = new LruCache<>(capacity);
            for (int key = 1000; key < 1100; key++) {
                names.put(key, "v" + key);
            }
            assertEquals(capacity, names.size());
            assertNull(names.get(1099 - capacity));
            assertEquals("v" + (1100 - capacity), names.get(1100 - capacity));
        }
    }
}
