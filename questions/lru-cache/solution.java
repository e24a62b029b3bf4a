import java.util.LinkedHashMap;
import java.util.Map;

public class LruCache<K, V> {
    private final int capacity;
    private final Map<K, V> oldestFirst = new LinkedHashMap<>(16, 0.75f, true);

    public LruCache(int capacity) {
        if (capacity < 1) {
            throw new IllegalArgumentException("The capacity must be at least 1.");
        }
        this.capacity = capacity;
    }

    public void put(K key, V value) {
        oldestFirst.put(key, value);
        if (oldestFirst.size() > capacity) {
            oldestFirst.remove(oldestFirst.keySet().iterator().next());
        }
    }

    public V get(K key) {
        return oldestFirst.get(key);
    }

    public int size() {
        return oldestFirst.size();
    }
}
