-- Healthy: a cache fills in the first third of the run, and then stays level.
import qualified Data.IntMap.Strict as Map
import qualified Data.Text as Text
import Work

main :: IO ()
main = foldM serve Map.empty [1 .. 1200] >>= print . Map.size
  where
    serve cache n = do
      request "get" n (crunch 8)
      sleep 1
      pure $! Map.insert (n `mod` 400) (Text.replicate 12000 (Text.pack (show (1000 + n)))) cache
