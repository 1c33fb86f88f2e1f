-- Planted: a refresher holds the cache's lock across a sleep, and every handler waits for it.
import Work

main :: IO ()
main = do
  cache <- newMVar (0 :: Int)
  let handler n = do
        label ("handler-" ++ show n)
        forM_ [1 .. 150] $ \i -> do
          request "lookup" (n * 1000 + i) (withMVar cache (\_ -> crunch 1) >> crunch 6)
          sleep 5
      refresher = do
        label "refresher"
        replicateM_ 2 $ sleep 300 >> modifyMVar_ cache (\version -> sleep 600 >> pure (version + 1))
  together (refresher : map handler [1 .. 6])
