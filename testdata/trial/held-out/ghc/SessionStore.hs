-- Planted: sessions are never evicted, with a thread for each login, no heap profile and an idle tail.
import qualified Data.IntMap.Strict as Map
import qualified Data.Text as Text
import Work

main :: IO ()
main = do
  store <- newMVar Map.empty
  forM_ [1 .. 1500] $ \n -> do
    join . start forkIO . request "login" n $ do
      crunch 3
      forM_ [n * 100 .. n * 100 + 99] $ \key ->
        modifyMVar_ store (\sessions -> pure $! Map.insert key (Text.replicate 80 (Text.pack (show key))) sessions)
    sleep 1
  sleep 1500
  readMVar store >>= print . Map.size
