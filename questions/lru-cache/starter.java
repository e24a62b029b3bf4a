public class LruCache<K, V> {
    public LruCache(int capacity) {
    }

    public void put(K key, V value) {
    }

    public V get(K key) {
        return null;
    }

    public int size() {
        return 0;
    }
}
